# Every post lies at the end of a single track.
name: spurs
size: [200, 200]
points: [[100, 60], [60, 130], [140, 130], [100, 10], [20, 170], [180, 170]]
lines:
  - [3, 1, 2]
  - [3, 2, 3]
  - [3, 3, 1]
  - [2, 1, 4]
  - [2, 2, 5]
  - [2, 3, 6]
posts:
  - {point: 4, name: Head, type: 1, population: 1, product: 150, armor: 60}
  - {point: 5, name: Mill, type: 2, product: 300, replenishment: 15}
  - {point: 6, name: Mine, type: 3, armor: 80, replenishment: 5}
