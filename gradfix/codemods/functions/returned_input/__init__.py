"""GF102: `forward` returns one of its inputs."""
