heddle_script_test(residence residence_test.py)
