# The yard:  1 -1- 2 -2- 3     Towns at points 1 and 6, a market at 3, a storage at 4.
#            5     6     7     Lines 1 to 4 are 2 long, 5 and 7 are 3, and 6 is 1.
#            4 -3- 5 -4- 6
serve --dialect final
1 LOGIN {"name":"Ada"}
1 move 9 99 1 => 2 no train 9
1 move 1 99 1 => 2 no line 99
1 move 1 1 5 => 1 speed
1 move 1 2 1 => 1 line 2 joins points 2 and 3

# A speed that points off the line moves nothing, and is reset.
1 move 1 1 -1
tick
trains.1.position = 0 trains.1.speed = 0

# A queued switch loses no tick, and is used once.
1 move 1 1 1
1 move 1 2 -1 => 1 leaves it with speed 1
1 move 1 6 1
tick
trains.1.position = 1 trains.1.next_line = 6
# A refusal keeps the queue.
1 move 1 7 1 => 1
tick
trains.1.line = 6 trains.1.position = 0 trains.1.speed = 1 trains.1.next_line = absent
tick
trains.1.point = 5 trains.1.speed = 0

# Stop and turn between points. Any accepted MOVE drops the queue.
1 move 1 3 -1
trains.1.line = 3 trains.1.position = 2
1 move 1 5 -1
tick
1 move 1 7 0
trains.1.speed = 0 trains.1.next_line = absent
1 move 1 5 1 => 1 only at a point
1 move 1 3 -1
1 move 1 3 1
tick
trains.1.point = 5

# In classic a train neither stops nor turns before the next point.
serve
1 LOGIN {"name":"Ada"}
1 move 1 2 1 => 3
1 move 1 5 1
tick
1 move 1 5 -1
1 move 1 3 1
1 move 1 5 0
trains.1.speed = 1 trains.1.next_line = absent
tick 3
trains.1.point = 4 trains.1.speed = 0

serve --halt at-once --id-offset 10,20,30
1 LOGIN {"name":"Ada"} => 0 "home":{"idx":11,"post_id":31}
1 move 1 25 1
tick
1 move 1 25 0
tick
trains.1.position = 1
