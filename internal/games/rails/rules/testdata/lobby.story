serve --dialect final
1 MAP {"layer":1} => 3
1 LOGOUT => 3
1 action => 1 has no action 200
1 LOGIN [] => 1
1 LOGIN {"name":7} => 1
1 LOGIN {"name":"Ada","num_players":0} => 1
1 LOGIN {"name":"Ada","password":"a","game":"g","num_players":2,"num_turns":3}
1 LOGIN {"name":"Ada"} => 1 logged in already
1 OBSERVER => 1
1 TURN => 4
1 move 1 1 1 => 4
2 GAMES => 0 [{"name":"g","num_players":2,"num_turns":3,"state":1}]
2 LOGIN {"name":"Ada","game":"other"} => 3
2 LOGIN {"name":"Bob","game":"g","num_players":9} => 0 "home":{"idx":6,"post_idx":2}
3 LOGIN {"name":"Cy","game":"g"} => 3 full

# TURN is held for the other player, and what follows it waits its turn.
1 TURN => held
1 MAP {"layer":7} => held
1 TURN => held
2 TURN
1 => 0
1 => 2
1 => held
tick = 1 players.1.ready = true

# An absent player makes each tick wait for the timer, and gets the same seat back.
2 quit
wait 9999ms
1 => held
wait 1ms
1 => 0
4 LOGIN {"name":"Bob","game":"g"} => 0 "home":{"idx":6,"post_idx":2}
tick
state = finished
1 TURN => 4
1 MAP {"layer":1}
3 LOGIN {"name":"Cy","game":"g"} => 4
3 GAMES => 0 {"games":[]}

# Once all have left, the name is free.
1 LOGOUT
1 => closed
4 quit
3 LOGIN {"name":"Cy","game":"g"}
tick = 3
focus g #2
tick = 0 players.3.town = 1 players.1 = absent

serve --dialect contest --tick 1m
1 PLAYER => 1
1 LOGIN {"name":"Ada","game":"g"} => 1 num_players
1 LOGIN {"name":"Ada","game":"g","num_players":2,"security_key":""}
1 move 1 1 1
1 TURN => 21
2 LOGIN {"name":"Ada","game":"g","num_players":2} => 5 security key
2 LOGIN {"name":"Ada","security_key":""} => 5 another game
2 LOGIN {"name":"Bob","game":"g","num_players":2}
1 TURN => held
wait 13s
1 => 258
2 TURN
tick = 1

# Classic refusals have no body, and the timer runs with no TURN.
serve
1 TURN => 5
1 LOGIN {"name":"Ada"}
2 LOGIN {"name":"Ada"} => 0 "home":{"idx":1
3 LOGIN {"name":"Bob","game":"g","num_players":2}
3 TURN => 1
wait 2500ms
tick = 2
focus g
tick = 0

# With --players, any login joins the one game, and is answered when it is full.
serve --players 2 --turns 1
1 LOGIN {"name":"Ada"} => held
2 LOGIN {"name":"Bob","game":"mine","num_players":1}
1 => 0 "name":"Ada"
tick
room = match state = finished
1 TURN => 1
