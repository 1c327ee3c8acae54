target_sources(heddle PRIVATE explain_command.cpp)
