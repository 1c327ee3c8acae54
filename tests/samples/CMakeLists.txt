heddle_script_test(samples/Text samples_test.py)
heddle_script_test(samples/StrictBuild strict_test.py)

foreach(subject Expanded ExpandedBuild)
  heddle_script_test(samples/${subject} expanded_test.py ${subject})
endforeach()

foreach(subject PlainBuild MachineCode)
  heddle_script_test(samples/${subject} machine_code_test.py ${subject})
endforeach()
