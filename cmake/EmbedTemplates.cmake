# Writes OUTPUT, which defines heddle::all_templates() as FILES, whose names start at FOLDER.
set(rows "")
foreach(name IN LISTS FILES)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND rows "{\"${name}\", R\"heddle_embedded(${text})heddle_embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"generator/support/template_files.h\"

std::span<const heddle::TemplateFile> heddle::all_templates() {
static const TemplateFile files[] = {
${rows}};
return files;
}
")
