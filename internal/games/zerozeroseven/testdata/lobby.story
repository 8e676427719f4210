# Ids are the lowest free. Bots are ready, but wait for a person. Nobody joins a running game.
flags --bots 2
wait 60000
state phase
    "lobby"
ada: hello
    ada < zerozeroseven
    ada < error say join NAME to play, or GRAPHIC to watch
ada: join ada
    ada < id 3
    ada < player 1 ready bot1
    ada < player 2 ready bot2
    ada < player 3 waiting ada
bob: join bob
    bob < zerozeroseven
    bob < id 4
    bob < player 1 ready bot1
    bob < player 2 ready bot2
    bob < player 3 waiting ada
    ada < player 4 waiting bob
    bob < player 4 waiting bob
ada: shield
    ada < error the game has not started
ada hangs up
    bob < left 3
cy: join bob
    cy < zerozeroseven
    cy < id 3
    cy < player 1 ready bot1
    cy < player 2 ready bot2
    cy < player 4 waiting bob
    bob < player 3 waiting bob
    cy < player 3 waiting bob
only cy eve
bob: ready
    cy < player 4 ready bob
cy: ready
    cy < player 3 ready bob
eve: join eve
    eve < zerozeroseven
    eve < error the game has started
    eve is closed
wait 999
wait 1
    cy < start 3000
wait 3000
    cy < round 1 2000 empty 3
cy is taken over
    cy < zerozeroseven
    cy < id 3
    cy < player 1 ready bot1
    cy < holds 1 empty 3
    cy < player 2 ready bot2
    cy < holds 2 empty 3
    cy < player 4 ready bob
    cy < holds 4 empty 3
    cy < player 3 ready bob
    cy < holds 3 empty 3
    cy < round 1 2000 empty 3
