#!/bin/sh
# The long tests: thousands of seeded games, kills, planted faults, and then
# every fuzz target for FUZZTIME each. A failing test's name or message has its seed.
set -u
cd "$(dirname "$0")/.."
status=0

REWIND_SOAK=1 go test -count 1 -timeout 0 -run Soak ./... || status=1

for package in $(go list ./...); do
	for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
		echo "fuzzing $package $target"
		# By default Go spends up to a minute on shrinking each new input, and so hardly fuzzes.
		if ! report=$(go test -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZTIME:-2m}" -fuzzminimizetime 10x "$package" 2>&1); then
			echo "$report" | tail -n 40
			status=1
		fi
	done
done
exit $status
