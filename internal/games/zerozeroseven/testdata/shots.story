# Each shot is judged alone.
flags --players 6
only nobody
a: join a
b: join b
c: join c
d: join d
e: join e
f: join f
a: ready
b: ready
c: ready
d: ready
e: ready
f: ready
wait 8000
# Mutual fire protects a and b only from each other. A shield stops any number of shots.
a: fire 2
b: fire 1
c: fire 1
d: shield
e: fire 4
f: fire 4
only a
wait 2000
    a < seven 2
    a < did 1 fire 2
    a < did 2 fire 1
    a < did 3 fire 1
    a < did 4 shield
    a < did 5 fire 4
    a < did 6 fire 4
    a < died 1
    a < alive 2 3 4 5 6
# The dead keep getting reports, and their choices are ignored.
wait 2000
    a < round 3 2000 dead 3
a: fire 2
d: fire 5
wait 4000
    a < seven 3
    a < did 2 load
    a < did 3 load
    a < did 4 fire 5
    a < did 5 load
    a < did 6 load
    a < died 5
    a < alive 2 3 4 6
    a < round 4 2000 dead 3
only nobody
# A dying shot counts: b, c and d fire in a ring.
f hangs up
wait 4000
b: fire 6
wait 8000
b: fire 3
c: fire 4
d: fire 2
only a
wait 4000
    a < seven 7
    a < did 2 fire 3
    a < did 3 fire 4
    a < did 4 fire 2
    a < died 2
    a < died 3
    a < died 4
    a < alive
    a < over nobody
why
    turn 2, death [shot-firing-elsewhere] by [3]: #1 a was shot by #3 c while firing at #2 b
      turn 2: #1 a chose to fire at #2 b
      turn 2: #2 b chose to fire at #1 a
      turn 2: #3 c chose to fire at #1 a
      turn 2: #2 b fired at #1 a, who fired back
      turn 2: #3 c fired at #1 a, and hit
    turn 3, death [shot-loading no-choice] by [4]: #5 e was shot by #4 d while loading
      turn 3: #4 d chose to fire at #5 e
      turn 3: #5 e made no choice in time, which counts as a load
      turn 3: #4 d fired at #5 e, and hit
    turn 5, death [shot-loading disconnected] by [2]: #6 f was shot by #2 b while loading
      turn 4: #6 f hung up
      turn 5: #2 b chose to fire at #6 f
      turn 5: #6 f had hung up, which counts as a load
      turn 5: #2 b fired at #6 f, and hit
    turn 7, death [shot-firing-elsewhere] by [4]: #2 b was shot by #4 d while firing at #3 c
      turn 7: #2 b chose to fire at #3 c
      turn 7: #4 d chose to fire at #2 b
      turn 7: #4 d fired at #2 b, and hit
    turn 7, death [shot-firing-elsewhere] by [2]: #3 c was shot by #2 b while firing at #4 d
      turn 7: #2 b chose to fire at #3 c
      turn 7: #3 c chose to fire at #4 d
      turn 7: #2 b fired at #3 c, and hit
    turn 7, death [shot-firing-elsewhere] by [3]: #4 d was shot by #3 c while firing at #2 b
      turn 7: #3 c chose to fire at #4 d
      turn 7: #4 d chose to fire at #2 b
      turn 7: #3 c fired at #4 d, and hit
