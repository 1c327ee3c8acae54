foreach(subject failure limits saved_files quoting vendors)
  heddle_script_test(robustness/${subject} ${subject}_test.py)
endforeach()
