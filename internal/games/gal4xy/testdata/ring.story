# Three ships meet, and why retells the battle. Then a home is taken.
flags --players 3
only nobody
ada: join ada
bob: join bob
cy: join cy
ada: move 3 3 0 0 1
bob: move 6 3 0 0 1
cy: move 6 4 0 0 1
ada: end
bob: end
cy: end
state sectors.0,0
    {planet: false, holder: 1, ships: {ship: 1}, explored_by: "1"}
ada: move 0 0 6 3 1
bob: move 0 0 6 4 1
cy: move 0 0 6 3 1
wait 60000
why
    turn 2, battle-lost [lost-in-ring] by [3]: #2 bob lost a fleet of power 1 at (0,0), in the battle between #1 ada (1), #2 bob (1), #3 cy (1): #1 ada won
      turn 1: #1 ada sent 1 ship from (3,3) to (0,0)
      turn 1: #2 bob sent 1 ship from (6,3) to (0,0)
      turn 1: #3 cy sent 1 ship from (6,4) to (0,0)
      turn 2: the ring at (0,0) is #3 cy (1), #2 bob (1), #1 ada (1), set by draw 206 (battle-ring), which gave 5 of 0 to 5
      turn 2: #3 cy with 1 met #2 bob with 1: they destroyed each other
    turn 2, battle-lost [lost-in-ring] by [2]: #3 cy lost a fleet of power 1 at (0,0), in the battle between #1 ada (1), #2 bob (1), #3 cy (1): #1 ada won
      turn 1: #1 ada sent 1 ship from (3,3) to (0,0)
      turn 1: #2 bob sent 1 ship from (6,3) to (0,0)
      turn 1: #3 cy sent 1 ship from (6,4) to (0,0)
      turn 2: the ring at (0,0) is #3 cy (1), #2 bob (1), #1 ada (1), set by draw 206 (battle-ring), which gave 5 of 0 to 5
      turn 2: #3 cy with 1 met #2 bob with 1: they destroyed each other
    turn 2, order-refused [no-fleet] by [2]: #2 bob was refused "move 0 0 6 4 1": you have no fleet at (0,0)
    turn 2, order-refused [no-fleet] by [3]: #3 cy was refused "move 0 0 6 3 1": you have no fleet at (0,0)
    turn 3, turn-timeout [no-end] by [1]: #1 ada did not end turn 2 within 60000 ms
    turn 3, turn-timeout [no-end] by [2]: #2 bob did not end turn 2 within 60000 ms
    turn 3, turn-timeout [no-end] by [3]: #3 cy did not end turn 2 within 60000 ms
    turn 3, planet-lost [undefended] by [1]: #2 bob lost the planet at (6,3) to #1 ada: no ship defended it
      turn 2: #1 ada sent 1 ship from (0,0) to (6,3)
    turn 3, eliminated [last-planet-lost] by [1]: #2 bob has no planet left, and is out
      turn 3: #2 bob lost the planet at (6,3) to #1 ada: no ship defended it
