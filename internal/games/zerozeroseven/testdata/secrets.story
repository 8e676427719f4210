# A choice reaches only its own player, and nobody learns that one was made or was illegal.
flags --players 2 --rounds 1
only nobody
ada: join ada
bob: join bob
bob: view
ada: ready
bob: ready
wait 4000
only ada bob tv
ada: fire 2
    ada < chosen fire 2
tv: GRAPHIC
    tv < zerozeroseven
    tv < view public
    tv < set phase "choosing"
    tv < set round 1
    tv < set players {}
    tv < set players.1 {}
    tv < set players.1.name "ada"
    tv < set players.1.bot false
    tv < set players.1.connected true
    tv < set players.1.ready true
    tv < set players.1.alive true
    tv < set players.1.loaded false
    tv < set players.1.shields 3
    tv < set players.2 {}
    tv < set players.2.name "bob"
    tv < set players.2.bot false
    tv < set players.2.connected true
    tv < set players.2.ready true
    tv < set players.2.alive true
    tv < set players.2.loaded false
    tv < set players.2.shields 3
    tv < sync 1
bob: shield final
    bob < chosen shield final
    bob < set players.2.choice "shield"
    bob < set players.2.final true
    bob < event {"kind":"choose","player":2,"other":-1,"team":"bob","text":"#2 bob chose to shield"}
    bob < sync 1
wait 2000
    ada < seven 1
    ada < did 1 load
    ada < did 2 shield
    ada < alive 1 2
    bob < seven 1
    bob < did 1 load
    bob < did 2 shield
    bob < alive 1 2
    bob < set phase "result"
    bob < set players.1.loaded true
    bob < set players.1.action "load"
    bob < del players.2.choice
    bob < del players.2.final
    bob < set players.2.shields 2
    bob < set players.2.action "shield"
    bob < event {"kind":"load","player":1,"other":-1,"team":"ada","text":"#1 ada loaded"}
    bob < event {"kind":"shield","player":2,"other":-1,"team":"bob","text":"#2 bob shielded, with 2 left"}
    bob < sync 1
    tv < set phase "result"
    tv < set players.1.loaded true
    tv < set players.1.action "load"
    tv < set players.2.shields 2
    tv < set players.2.action "shield"
    tv < event {"kind":"load","player":1,"other":-1,"team":"ada","text":"#1 ada loaded"}
    tv < event {"kind":"shield","player":2,"other":-1,"team":"bob","text":"#2 bob shielded, with 2 left"}
    tv < sync 1
# After the last round, the survivors draw.
only ada
wait 2000
    ada < over draw 1 2
