target_sources(heddle PRIVATE verify_command.cpp bench_command.cpp tune_command.cpp tuning_file.cpp)
