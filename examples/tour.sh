#!/bin/sh
# A tour of the REST API with curl, as a guest of a running `flockd serve meadow`.
#
#     sh examples/tour.sh [http://127.0.0.1:8080]
set -eu
server=${1:-http://127.0.0.1:8080}
room=${server%/}/api/v1/rooms/main

call() {
  curl --silent --show-error --fail-with-body "$@"
}

echo "Move the food:"
call -X PUT "$room/food/0" -d '{"x": 400, "y": 300}'

echo "Drop a predator. With the same key, a retry would not drop a second:"
call "$room/species/predator/boids" -d '{"x": 100, "y": 200}' -H "Idempotency-Key: tour-$$"

echo "Speed up the prey:"
call -X PATCH "$room/species/prey" -d '{"max_speed": 5}'

echo "Do two things as one change:"
call "$room/commands" -d '{"commands": [
  {"type": "move_food", "id": 1, "x": 1200, "y": 300},
  {"type": "set", "path": "species.prey.behaviors.cohesion.weight", "value": 2}]}'

echo "The latest metrics:"
call "$room/metrics.csv" | sed -n '1p;$p'
