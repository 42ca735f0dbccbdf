set -euo pipefail
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

# The file is in the format of `docker --env-file`, so it is read as text and never run.
while IFS= read -r assignment || [[ -n $assignment ]]; do
  [[ -z $assignment || $assignment == \#* ]] || export "${assignment?}"
done <"$here/env"
