# The last choice counts, and an illegal one is a load, with no error.
flags --players 2
only nobody
ada: join ada
bob: join bob
ada: ready
bob: ready
wait 4000
only ada
ada: shield
    ada < chosen shield
ada: fire 2
    ada < chosen fire 2
wait 2000
    ada < seven 1
    ada < did 1 load
    ada < did 2 load
    ada < alive 1 2
# A late choice counts for the next window.
ada: shield
    ada < chosen shield
wait 4000
    ada < round 2 2000 loaded 3
    ada < seven 2
    ada < did 1 shield
    ada < did 2 load
    ada < alive 1 2
only nobody
ada: fire 9
wait 4000
ada: shield
wait 4000
ada: shield
wait 4000
only ada
ada: shield final
    ada < chosen shield final
ada: load
    ada < error your choice was final
wait 4000
    ada < round 6 2000 loaded 1
    ada < seven 6
    ada < did 1 shield
    ada < did 2 load
    ada < alive 1 2
ada: shield
    ada < chosen shield
bob: fire 1
wait 6000
    ada < round 7 2000 loaded 0
    ada < seven 7
    ada < did 1 load
    ada < did 2 fire 1
    ada < died 1
    ada < alive 2
    ada < over winner 2
wait 5000
state phase
    "closed"
why
    turn 1, became-load [empty-gun] by [1]: #1 ada chose to fire at #2 bob, which became a load: the gun was empty, as it had been from the start
      turn 1: #1 ada chose to shield
      turn 1: #1 ada chose to fire at #2 bob
    turn 3, became-load [bad-target] by [1]: #1 ada chose to fire at #9, which became a load: no opponent has that id
      turn 2: #1 ada chose to fire at #9, between windows, so for the next round
    turn 7, became-load [no-shields] by [1]: #1 ada chose to shield, which became a load: it would be the fourth shield in a row
      turn 4: #1 ada shielded, with 2 left
      turn 5: #1 ada shielded, with 1 left
      turn 6: #1 ada shielded, with 0 left
      turn 6: #1 ada chose to shield, between windows, so for the next round
    turn 7, death [shot-loading no-shields] by [2]: #1 ada was shot by #2 bob while loading
      turn 6: #1 ada chose to shield, between windows, so for the next round
      turn 6: #2 bob chose to fire at #1 ada, between windows, so for the next round
      turn 7: #1 ada chose to shield, which became a load: it would be the fourth shield in a row
      turn 7: #2 bob fired at #1 ada, and hit
