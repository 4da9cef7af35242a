# Reads `cuobjdump --dump-sass`, and compares each ENTRY_kernel in the namespace tdp_device with ENTRY_twin.

/Function : / {
  name = $NF
  if (match(name, /10tdp_device[0-9]+/)) {
    name = substr(name, RSTART + RLENGTH, substr(name, RSTART + 12, RLENGTH - 12) + 0)
    ours[++our_count] = name
  } else if (name ~ /_twin$/) {
    unmatched[name]
  }
  loads[name] = stores[name] = locals[name] = loops[name] = 0
}

# An instruction: its address in a comment, perhaps a predicate, and the opcode.
$1 ~ /^\/\*[0-9a-f]+\*\/$/ {
  opcode = $2 ~ /^@/ ? $3 : $2
  sub(/[.;].*/, "", opcode)
  if (opcode ~ /^(LD|LDG)$/) loads[name]++
  if (opcode ~ /^(ST|STG|ATOM|ATOMG|RED|REDG)$/) stores[name]++
  if (opcode ~ /^(LDL|STL)$/) locals[name]++
  if (opcode == "BRA" && match($0, /0x[0-9a-f]+/))
    loops[name] += hexadecimal(substr($0, RSTART + 2, RLENGTH - 2)) < hexadecimal(substr($1, 3, length($1) - 4))
}

function hexadecimal(digits,    value, i) {
  for (i = 1; i <= length(digits); i++) value = 16 * value + index("0123456789abcdef", substr(digits, i, 1)) - 1
  return value
}

# This form runs only when the arguments overlap, which the twins' restrict rules out.
function is_fallback(name) {
  return name ~ /_overlapping_kernel/
}

# A count stands for the accesses at a site only if no call or inner loop hides some.
function shortfall(name, twin) {
  if (!(twin in loads)) return "a function that is not inlined, or has no twin"
  if (locals[name]) return "local memory"
  if (is_fallback(name)) return ""
  if (loads[name] > loads[twin]) return "more loads"
  if (stores[name] > stores[twin]) return "more stores"
  if (loops[name] > 1 && (loads[name] < loads[twin] || stores[name] < stores[twin])) return "an inner loop"
  return ""
}

END {
  row = "%-30s %11s %11s %11s  %s\n"
  printf row, "ours / twin", "local", "loads", "stores", ""
  for (i = 1; i <= our_count; i++) {
    name = twin = ours[i]
    sub(/((_overlapping)?_kernel[0-9]*)?$/, "_twin", twin)
    if (!is_fallback(name)) delete unmatched[twin]
    fault = shortfall(name, twin)
    failures += fault != ""
    printf row, name, locals[name] " / " locals[twin], loads[name] " / " loads[twin],
      stores[name] " / " stores[twin], fault != "" ? "FAILED: " fault : is_fallback(name) ? "fallback" : "ok"
  }
  for (twin in unmatched) {
    print "FAILED: no kernel of ours goes with " twin
    failures++
  }
  exit failures > 0 || our_count == 0
}
