# Turns are enforced, and a player who has no legal move of either kind is skipped.
flags --width 4 --height 1 --areas 1
ada: move 0 0
    ada < gamma 4 1 2 1
    ada < error say join NAME to play, or GRAPHIC to watch
ada: join ada
    ada < player 1
    ada < seat 1 ada
ada: move 0 0
    ada < refused out-of-turn #1's move at (0,0) was refused: the game has not started
bob: join bob
    bob < gamma 4 1 2 1
    ada < seat 2 bob
    bob < player 2
    bob < seat 1 ada
    bob < seat 2 bob
    ada < turn 1 0 4 0
    bob < turn 1 0 4 0
eve: join eve
    eve < gamma 4 1 2 1
    eve < error every seat is taken
    eve is closed
only ada
ada: move 0 0
    ada < moved 1 0 0
    ada < turn 2 0 3 1
ada: move 1 0
    ada < refused out-of-turn #1's move at (1,0) was refused: it is #2's turn
bob: move 1 0
    ada < moved 2 1 0
    ada < turn 1 1 0 1
# Ada is walled in, but her golden move keeps her in turn.
ada: pass
    ada < passed 1
    ada < turn 2 1 1 1
bob: move 2 0
    ada < moved 2 2 0
    ada < turn 1 1 0 1
ada: golden 1 0
    ada < took 1 1 0
    ada < turn 2 1 1 1
ada: board
    ada < row 112.
# Bob fills the last field. Then only his golden move is left, and it keeps the game going.
bob: move 3 0
    ada < moved 2 3 0
    ada < turn 2 2 0 1
bob: golden 1 0
    ada < took 2 1 0
    ada < over 2
ada: pass
    ada < refused out-of-turn #1's pass was refused: the game is over
state players
    {1: {name: "ada", busy: 1, free: 0, areas: 1, golden_used: true, connected: true}, 2: {name: "bob", busy: 3, free: 0, areas: 1, golden_used: true, connected: true}}
