#!/bin/sh
# A wrapper for Linux, on bubblewrap: crewmesh persona add NAME --wrapper '/path/to/sandbox.sh [OPTIONS] --' ...
# The persona can write only to its own folder, and sees nothing of the station's home but that and the socket.
# OPTIONS go to bwrap: `--bind ~/.claude ~/.claude` for an agent's login, `--tmpfs ~/.ssh`, `--unshare-net`.
home=$CREWMESH_STATION_HOME
# A worktree borrows the git objects of its project, whose id is the name of the folder above it.
objects=$home/git/$(basename "$(dirname "$PWD")").git/objects

# With process ids of its own, it cannot reach the station's files through /proc either.
exec bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc --die-with-parent --cap-drop ALL \
  --tmpfs /tmp --tmpfs "$home" \
  --ro-bind "$home/bin" "$home/bin" \
  --ro-bind-try "$home/agents" "$home/agents" \
  --ro-bind-try "$objects" "$objects" \
  --bind "$CREWMESH_SOCKET" "$CREWMESH_SOCKET" \
  --bind "$PWD" "$PWD" \
  "$@"
