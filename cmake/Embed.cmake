# Writes OUTPUT, a source file that defines heddle::templates::NAME as the text of INPUT.
file(READ "${INPUT}" text)
file(WRITE "${OUTPUT}" "#include \"${HEADER}\"

const std::string_view heddle::templates::${NAME} = R\"heddle_embedded(${text})heddle_embedded\";
")
