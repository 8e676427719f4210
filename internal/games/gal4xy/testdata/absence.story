# An absent player does not hold up the turn, keeps producing, and returns with their key.
flags --fog --players 3 --turns 3
only nobody
ada: join ada
bob: join bob
cy: join cy
state players.2.home
    "6,3"
only tv eve bob2
tv: GRAPHIC
    tv < gal4xy 3 3
    tv < view public
    tv < set phase "playing"
    tv < set turn 1
    tv < set seats 3
    tv < set players {}
    tv < set players.1 {}
    tv < set players.1.name "ada"
    tv < set players.1.symbol "*"
    tv < set players.1.connected true
    tv < set players.1.ended false
    tv < set players.1.out false
    tv < set players.2 {}
    tv < set players.2.name "bob"
    tv < set players.2.symbol "@"
    tv < set players.2.connected true
    tv < set players.2.ended false
    tv < set players.2.out false
    tv < set players.3 {}
    tv < set players.3.name "cy"
    tv < set players.3.symbol "~"
    tv < set players.3.connected true
    tv < set players.3.ended false
    tv < set players.3.out false
    tv < set sectors {}
    tv < sync 1
bob hangs up
    tv < set players.2.connected false
    tv < event {"kind":"leave","player":2,"other":-1,"team":"bob","text":"#2 bob left"}
    tv < sync 1
ada: move 3 3 1 4 1
ada: end
    tv < set players.1.ended true
    tv < event {"kind":"end-turn","player":1,"other":-1,"team":"ada","text":"#1 ada ended the turn"}
    tv < sync 1
cy: end
    tv < set turn 2
    tv < set players.1.ended false
    tv < event {"kind":"end-turn","player":3,"other":-1,"team":"cy","text":"#3 cy ended the turn"}
    tv < sync 2
only eve bob2
eve: join bob
    eve < gal4xy 3 3
    eve < error every seat is taken; a player who has left can return with the seat's key
    eve is closed
bob2: rejoin 156655882
    bob2 < gal4xy 3 3
    bob2 < seat 2 156655882
    bob2 < player 1 * present ada
    bob2 < player 2 @ present bob
    bob2 < player 3 ~ present cy
    bob2 < position
    bob2 < map 0 ??????????
    bob2 < map 1 ??????????
    bob2 < map 2 ??????????
    bob2 < map 3 ??????????
    bob2 < map 4 ??????????
    bob2 < map 5 ??????????
    bob2 < map 6 ???2??????
    bob2 < map 7 ??????????
    bob2 < map 8 ??????????
    bob2 < map 9 ??????????
    bob2 < home 6 3
    bob2 < planet 6 3 400 400 auto ship
    bob2 < fleet 6 3 1 ship
    bob2 < turn 2 60000
only nobody
# With nobody there, only the timeout ends a turn.
ada hangs up
bob2 hangs up
cy hangs up
wait 59999
state turn
    2
wait 1
state turn
    3
wait 60000
state winner
    "ada"
