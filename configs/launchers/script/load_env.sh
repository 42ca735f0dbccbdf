set -euo pipefail
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

# The file is in the format of `docker --env-file`, so it is read as text and never run. An editor may have
# added a byte order mark or Windows line ends. An inherited TMOUT must not cut the reading short.
env_line_number=0
while TMOUT=0 IFS= read -r assignment || [[ -n $assignment ]]; do
  env_line_number=$((env_line_number + 1))
  assignment=${assignment#$'\xEF\xBB\xBF'}
  assignment=${assignment%$'\r'}
  while [[ $assignment == [[:blank:]]* ]]; do assignment=${assignment:1}; done
  [[ -n $assignment && $assignment != \#* ]] || continue
  if [[ $assignment == *$'\r'* ]] || ! export -- "${assignment?}" 2>/dev/null; then
    echo "$here/env:$env_line_number: expected NAME=value in UTF-8, without export or a space before =" >&2
    exit 1
  fi
done <"$here/env"
