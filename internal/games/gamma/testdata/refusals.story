# Each refusal changes nothing, and why gives its reason.
flags --width 5 --height 3 --areas 1
only nobody
ada: join ada
bob: join bob
ada: move 0 1
bob: move 1 0
ada: move 1 1
bob: pass
ada: move 2 1
bob: pass
ada: move 3 1
only bob
bob: move 1 1
    bob < refused field-taken #2's move at (1,1) was refused: #1 holds the field
bob: move 4 2
    bob < refused mover-area-limit #2's move at (4,2) was refused: #2 is at the limit of 1 area, and the field touches none of theirs
bob: move 5 0
    bob < refused off-board #2's move at (5,0) was refused: the board ends at (4,2)
bob: golden 1 1
    bob < refused victim-area-limit #2's golden move at (1,1) was refused: #1's area would split in 2, giving #1 2 areas where the limit is 1
bob: golden 0 0
    bob < refused field-empty #2's golden move at (0,0) was refused: the field is empty
bob: golden 1 0
    bob < refused own-field #2's golden move at (1,0) was refused: the field is the player's own
bob: move one 1
    bob < error the commands are move X Y, golden X Y, pass, board, view and quit
bob: move 0 0
    bob < moved 2 0 0
    bob < turn 1 4 7 1
ada: pass
    bob < passed 1
    bob < turn 2 2 1 1
bob: golden 0 1
    bob < took 2 0 1
    bob < turn 1 3 6 1
ada: pass
    bob < passed 1
    bob < turn 2 3 2 0
bob: golden 1 1
    bob < refused golden-spent #2's golden move at (1,1) was refused: the golden move is used up
why
    turn 7, move-refused [field-taken] by [1]: #2's move at (1,1) was refused: #1 holds the field
      turn 3: #1 took (1,1)
    turn 7, move-refused [mover-area-limit] by []: #2's move at (4,2) was refused: #2 is at the limit of 1 area, and the field touches none of theirs
      turn 7: the fields in #2's areas: 1 from (1,0)
    turn 7, move-refused [off-board] by []: #2's move at (5,0) was refused: the board ends at (4,2)
    turn 7, move-refused [victim-area-limit] by []: #2's golden move at (1,1) was refused: #1's area would split in 2, giving #1 2 areas where the limit is 1; the pieces would hold 2 and 1 fields
      turn 7: the fields in #1's areas: 4 from (0,1)
    turn 7, move-refused [field-empty] by []: #2's golden move at (0,0) was refused: the field is empty
    turn 7, move-refused [own-field] by []: #2's golden move at (1,0) was refused: the field is the player's own
    turn 11, move-refused [golden-spent] by []: #2's golden move at (1,1) was refused: the golden move is used up
      turn 10: #2 took (0,1) from #1 by a golden move
