# shellcheck shell=bash
# The comments `// KIND: VALUE` that say how to treat a test program, as tests/translator reads them.

# marks KIND SOURCE: prints each value.
marks() { sed -n "s|^.*// $1: *\(.*[^ ]\) *$|\1|p" "$2"; }

# allows SOURCE FACT...: whether each word after `only` is a fact, or this processor's architecture.
allows() {
  local word
  for word in $(marks only "$1"); do
    [[ " ${*:2} $HOSTTYPE " == *" $word "* ]] || return
  done
}

# inputs_and_flags SOURCE: prints the compiler's arguments, one on each line.
inputs_and_flags() {
  local word
  echo "$1"
  marks with "$1" | while read -r word; do echo "${1%/*}/$word"; done
  marks flags "$1" | xargs -r printf '%s\n' | while read -r word; do echo "${word//\{folder\}/"${1%/*}"}"; done
}

# behaved_as_marked SOURCE STATUS STDOUT-FILE STDERR-FILE
behaved_as_marked() {
  local line wanted said
  line=$(grep -n -m 1 '// stops: ' "$1" | cut -d : -f 1)
  if [[ -n $line ]]; then
    wanted=$(marks stops "$1") said=$(cat "$3" "$4")
    (($2 != 0)) && [[ $said == *"${1##*/}:$line:"*"$wanted"* ]] && return
    echo "it should stop at line $line with: $wanted"
    return 1
  fi
  while read -r wanted; do
    [[ $(grep -c -x -F -e "$wanted" "$3") == 1 ]] || { echo "it should print once: $wanted" && return 1; }
  done < <(marks prints "$1")
  (($2 == 0)) && [[ ! -s $4 && $(<"$3") =~ (^|[[:space:]])ok[[:space:]]*$ ]]
}
