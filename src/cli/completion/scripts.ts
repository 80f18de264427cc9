/**
 * Each script asks crewmesh for suggestions, so a saved script never goes out of date. When there is no
 * suggestion, the shell offers files.
 */
export const scripts = {
  bash: `_crewmesh() {
  local line=\${COMP_LINE:0:COMP_POINT} word
  # Bash replaces only what follows a character such as @ or =.
  local last=\${line##* }
  local kept=\${last%"$2"}
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(crewmesh completion suggest -- "$line" 2>/dev/null)
}
complete -o default -F _crewmesh crewmesh
`,
  zsh: `_crewmesh() {
  local -a found
  found=(\${(f)"$(crewmesh completion suggest -- "\${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _crewmesh crewmesh
`,
  fish: `function __crewmesh_suggest
    set -g __crewmesh_found (crewmesh completion suggest -- (commandline -cp | string collect) 2>/dev/null)
    set -q __crewmesh_found[1]
end
complete -c crewmesh -f -n __crewmesh_suggest -a '$__crewmesh_found'
`,
}
