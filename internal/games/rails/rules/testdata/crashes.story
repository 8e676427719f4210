# Together on a line; the cooldown ends after two more ticks, and the queue is gone.
serve --dialect contest
1 LOGIN {"name":"Ada"}
1 move 1 1 1
1 move 1 2 1
1 move 2 1 1
tick
trains.1.position = 0 trains.1.cooldown = 2 trains.1.next_line = absent
1 MAP {"layer":1} => 0 "event":[{"type":1,"tick":1,"train":2}]
trains.1.events = absent
1 UPGRADE {"train":[1]}
tick
1 move 1 1 1 => 1 cooldown
tick
1 move 1 1 1

# Swapping places crashes, even at a town's gate; facing each other a step apart does not.
serve --dialect contest
1 LOGIN {"name":"Ada"}
1 move 1 5 1
tick 2
1 move 1 5 -1
1 move 2 5 -1
tick
trains.1.position = 1 trains.1.cooldown = 0
1 move 2 5 1
tick
trains.1.cooldown = 2 trains.2.cooldown = 2

# Three at one point, on different lines, get two events each and lose their cargo.
serve --dialect contest
1 LOGIN {"name":"Ada","game":"g","num_players":2}
2 LOGIN {"name":"Bob","game":"g","num_players":2}
1 move 1 5 1
tick 3
trains.1.goods = 40
1 move 1 3 1
1 move 2 1 1
1 move 2 6 1
tick
1 move 1 3 0
tick
1 move 1 3 1
1 move 2 6 0
1 move 1 3 0
2 move 3 4 -1
tick
1 move 1 3 1
1 move 2 6 1
tick
trains.1.goods = 0 trains.1.goods_type = none trains.1.point = 1 trains.3.point = 6
# Only the owner's read clears events.
1 MAP {"layer":1} => 0 "event":[{"type":1,"tick":7,"train":1},{"type":1,"tick":7,"train":2}]
1 MAP {"layer":1} => 0 "event":[{"type":1,"tick":7,"train":1},{"type":1,"tick":7,"train":2}]

# Any town is safe, and takes no cargo but its owner's.
serve --dialect contest
1 LOGIN {"name":"Ada","game":"g","num_players":2}
2 LOGIN {"name":"Bob","game":"g","num_players":2}
1 move 1 5 1
1 move 1 3 1
tick 3
1 move 1 4 1
tick 4
trains.1.point = 6 trains.1.cooldown = 0 trains.1.goods = 40 posts.2.armor = 100
