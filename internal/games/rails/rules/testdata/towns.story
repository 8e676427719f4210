# In classic, what does not fit stays aboard.
serve
1 LOGIN {"name":"Ada"}
1 move 1 5 1
tick 3
trains.1.goods = 40 posts.4.armor = 20
1 move 1 5 -1
tick 4
trains.1.goods = 40 posts.1.armor = 100 posts.4.armor = 36
1 MAP {"layer":1} => 0 [{"type":5,"tick":6,"armor":100},{"type":5,"tick":7,"armor":100}]
1 UPGRADE {"post":[1]}
tick
trains.1.goods_type = none posts.1.armor = 40 posts.1.armor_capacity = 200 players.1.rating = 2324

# Elsewhere it is thrown away. A train with one cargo takes no other.
serve --dialect final
1 LOGIN {"name":"Ada"} => 0 "rating":0
1 move 1 1 1
1 move 1 2 1
tick 4
1 move 1 2 -1
1 move 1 6 1
tick 2
1 move 1 3 -1
tick
1 move 1 5 -1
tick 2
trains.1.point = 4 trains.1.goods_type = product posts.4.armor = 60
tick 3
trains.1.goods = 0 posts.1.product = 198

# Upgrades are all or nothing, and an id listed twice pays twice.
1 UPGRADE {"post":[1]} => 1 needs the key
1 UPGRADE {"posts":[3]} => 1 market
1 UPGRADE {"posts":[2]} => 3
1 UPGRADE {"posts":[1],"trains":[1]} => 1 the price is 140
1 UPGRADE {"trains":[1,1]} => 1 the price is 120
1 UPGRADE {"trains":[1,1,1]} => 1 above level 3
1 UPGRADE {"trains":["1"]} => 1 list
1 UPGRADE {"trains":[]}
1 move 2 1 1
tick
1 UPGRADE {"trains":[1,2]} => 1 not at home
posts.1.armor = 100 trains.1.level = 1
1 move 1 5 1
1 move 2 1 0
tick 3
1 move 1 5 -1
tick 3
1 UPGRADE {"trains":[1,1]}
trains.1.goods_capacity = 160 posts.1.armor = 20 players.1.rating = 2324
tick
players.1.rating = 2442

# Famine kills one a tick; final keeps the newest five events; refugees revive the town.
serve --dialect final --event refugees=100,3,105
1 LOGIN {"name":"Ada"}
tick 100
posts.1.product = 0 posts.1.population = 2
tick 4
1 MAP {"layer":1} => 0 "events":[{"type":6,"tick":102,"product":0},{"type":100,"tick":103,"population":0},{"type":6,"tick":103,"product":0},{"type":100
tick
posts.1.population = 3 event_cooldowns.refugees = 15

# Hijackers who get past the armor kill one in classic, and the shortfall elsewhere.
serve --event hijackers=100,102,0 --event parasites=100,300,0 --event refugees=100,20,0
1 LOGIN {"name":"Ada"}
tick
posts.1.population = 9 posts.1.armor = 0 posts.1.product = 0
1 MAP {"layer":1} => 0 [{"type":4,"tick":1,"refugees_number":20},{"type":5,"tick":1,"population":10},{"type":2,"tick":1,"hijackers_power":102},{"type":3
serve --dialect contest --event hijackers=100,102,0 --event refugees=100,20,0
1 LOGIN {"name":"Ada"}
tick
posts.1.population = 8
