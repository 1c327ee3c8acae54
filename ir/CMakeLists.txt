heddle_component(ir
  SOURCES type.cpp expr.cpp stmt.cpp rewrite.cpp names.cpp uses.cpp simplify.cpp
          text.cpp text_tokens.cpp parse.cpp parse_expr.cpp typing.cpp verify.cpp
  LINKS fmt::fmt)
