"""GF4xx: what only a run of the script shows. `gradfix revive` gives these rules its errors."""
