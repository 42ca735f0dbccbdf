# Script mode: writes each of the FILES into the folder OUTPUT, from the folders BASE and ADDITIONS. Where both have the
# file, the members of the addition's JSON object are appended to those of the base, as a developer would add them.
# The files are joined as text, because CMake's JSON commands do not keep the order of keys.

# Sets `result` to the text before the last closing brace.
function(without_closing_brace text result)
  string(FIND "${text}" "}" closing REVERSE)
  string(SUBSTRING "${text}" 0 ${closing} text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `result` to the text after the first opening brace.
function(without_opening_brace text result)
  string(FIND "${text}" "{" opening)
  math(EXPR start "${opening} + 1")
  string(SUBSTRING "${text}" ${start} -1 text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

foreach(name IN LISTS FILES)
  if(NOT EXISTS "${ADDITIONS}/${name}")
    file(READ "${BASE}/${name}" text)
  elseif(NOT EXISTS "${BASE}/${name}")
    file(READ "${ADDITIONS}/${name}" text)
  else()
    file(READ "${BASE}/${name}" base)
    file(READ "${ADDITIONS}/${name}" addition)
    without_closing_brace("${base}" base)
    without_opening_brace("${addition}" addition)
    set(text "${base},${addition}")
  endif()
  file(WRITE "${OUTPUT}/${name}" "${text}")
endforeach()
