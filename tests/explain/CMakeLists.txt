heddle_unit_test(explain SOURCES memory_test.cpp LINKS heddle_explain)

foreach(subject report page)
  heddle_script_test(explain/${subject} ${subject}_test.py)
endforeach()
