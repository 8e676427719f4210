# Leaving the lobby frees the seat. In a game the player is skipped, and equal leaders share the win.
flags --width 2 --height 2 --players 3
only bob tv
eve: join eve
bob: join bob
    bob < gamma 2 2 3 3
    bob < player 2
    bob < seat 1 eve
    bob < seat 2 bob
eve hangs up
    bob < left 1
ada: join ada
    bob < seat 1 ada
cy: join cy
    bob < seat 3 cy
    bob < turn 1 0 4 0
ada: move 0 0
    bob < moved 1 0 0
    bob < turn 2 0 3 1
tv: GRAPHIC
    tv < gamma 2 2 3 3
    tv < view public
    tv < set width 2
    tv < set height 2
    tv < set seats 3
    tv < set area_limit 3
    tv < set phase "playing"
    tv < set current 2
    tv < set can_golden true
    tv < set players {}
    tv < set players.1 {}
    tv < set players.1.name "ada"
    tv < set players.1.busy 1
    tv < set players.1.free 3
    tv < set players.1.areas 1
    tv < set players.1.golden_used false
    tv < set players.1.connected true
    tv < set players.2 {}
    tv < set players.2.name "bob"
    tv < set players.2.busy 0
    tv < set players.2.free 3
    tv < set players.2.areas 0
    tv < set players.2.golden_used false
    tv < set players.2.connected true
    tv < set players.3 {}
    tv < set players.3.name "cy"
    tv < set players.3.busy 0
    tv < set players.3.free 3
    tv < set players.3.areas 0
    tv < set players.3.golden_used false
    tv < set players.3.connected true
    tv < set fields {}
    tv < set fields.0,0 1
    tv < sync 1
bob is taken over
    bob < gamma 2 2 3 3
    bob < player 2
    bob < seat 1 ada
    bob < seat 2 bob
    bob < seat 3 cy
    bob < field 1 0 0
    bob < turn 2 0 3 1
only tv
bob: move 1 1
    tv < set current 3
    tv < set players.1.free 2
    tv < set players.2.busy 1
    tv < set players.2.free 2
    tv < set players.2.areas 1
    tv < set players.3.free 2
    tv < set fields.1,1 2
    tv < event {"kind":"move","player":2,"other":-1,"team":"bob","at":[1,1],"args":[2,0,0,0]}
    tv < sync 2
only bob
cy hangs up
    bob < left 3
    bob < turn 1 1 2 1
ada hangs up
    bob < left 1
    bob < turn 2 1 2 1
only nobody
bob: quit
state winner
    "ada and bob"
