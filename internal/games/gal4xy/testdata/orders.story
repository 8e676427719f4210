# Orders are checked in a fixed order, leave at once, and reach nobody else.
flags --players 3
only ada
ada: join ada
    ada < gal4xy 3 200
    ada < seat 1 706476671
    ada < player 1 * present ada
ada: move 3 3 0 0 1
    ada < refused not-started the game has not started
ada: symbol x
    ada < refused symbol-reserved the map uses x for something else
ada: symbol @
    ada < refused symbol-taken another seat has the symbol @
ada: symbol +
    ada < player 1 + present ada
    ada < ok your symbol is +
bob: join bob
    ada < player 2 @ present bob
cy: join cy
    ada < player 3 ~ present cy
    ada < position
    ada < map 0 ??????????
    ada < map 1 ??????????
    ada < map 2 ??????????
    ada < map 3 ???1??????
    ada < map 4 ??????????
    ada < map 5 ??????????
    ada < map 6 ??????????
    ada < map 7 ??????????
    ada < map 8 ??????????
    ada < map 9 ??????????
    ada < home 3 3
    ada < planet 3 3 100 0 auto ship
    ada < fleet 3 3 1 ship
    ada < turn 1 60000
only ada bob
ada: move -1 10 0 0 0
    ada < refused negative-coordinate a coordinate is negative
ada: move 3 3 0 10 0
    ada < refused coordinate-too-large a coordinate is above 9
ada: move 3 3 3 3 0
    ada < refused no-ships at least 1 ship must be sent
ada: move 0 0 0 0 1
    ada < refused same-sector the source and the target are the same
ada: move 0 0 0 1 1
    ada < refused no-fleet you have no fleet at (0,0)
ada: move 3 3 0 1 2
    ada < refused fleet-too-small the fleet at (3,3) has only 1 ship
ada: move 3 3 0 1
    ada < refused malformed the order is move ROW COL ROW COL SHIPS [TYPE]
ada: move 3 3 1 4 1
    ada < ok sent 1 ship from (3,3) to (1,4)
ada: move 3 3 1 0 1
    ada < refused no-fleet you have no fleet at (3,3)
ada: auto 3 3
    ada < refused option-off building is always automatic in this game
ada: cheat
    ada < refused no-cheat the cheat view is only for solo games, and for games that are over
ada: end 2
    ada < refused wrong-turn this is turn 1
ada: end
    ada < ok turn 1 is ended
ada: end
    ada < refused turn-ended you have ended this turn
only nobody
why
    turn 0, order-refused [not-started] by [1]: #1 ada was refused "move 3 3 0 0 1": the game has not started
    turn 0, order-refused [symbol-reserved] by [1]: #1 ada was refused "symbol x": the map uses x for something else
    turn 0, order-refused [symbol-taken] by [1]: #1 ada was refused "symbol @": another seat has the symbol @
    turn 1, order-refused [negative-coordinate] by [1]: #1 ada was refused "move -1 10 0 0 0": a coordinate is negative
    turn 1, order-refused [coordinate-too-large] by [1]: #1 ada was refused "move 3 3 0 10 0": a coordinate is above 9
    turn 1, order-refused [no-ships] by [1]: #1 ada was refused "move 3 3 3 3 0": at least 1 ship must be sent
    turn 1, order-refused [same-sector] by [1]: #1 ada was refused "move 0 0 0 0 1": the source and the target are the same
    turn 1, order-refused [no-fleet] by [1]: #1 ada was refused "move 0 0 0 1 1": you have no fleet at (0,0)
    turn 1, order-refused [fleet-too-small] by [1]: #1 ada was refused "move 3 3 0 1 2": the fleet at (3,3) has only 1 ship
    turn 1, order-refused [malformed] by [1]: #1 ada was refused "move 3 3 0 1": the order is move ROW COL ROW COL SHIPS [TYPE]
    turn 1, order-refused [no-fleet] by [1]: #1 ada was refused "move 3 3 1 0 1": you have no fleet at (3,3)
      turn 1: #1 ada sent 1 ship from (3,3) to (1,4)
    turn 1, order-refused [option-off] by [1]: #1 ada was refused "auto 3 3": building is always automatic in this game
    turn 1, order-refused [no-cheat] by [1]: #1 ada was refused "cheat": the cheat view is only for solo games, and for games that are over
    turn 1, order-refused [wrong-turn] by [1]: #1 ada was refused "end 2": this is turn 1
    turn 1, order-refused [turn-ended] by [1]: #1 ada was refused "end": you have ended this turn
