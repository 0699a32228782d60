$CC "$TESTS/../docs/examples/primes.c" -o primes
prints 'The primes below 50: 2 3 5 7 11 13 17 19 23 29 31 37 41 43 47' ./primes
