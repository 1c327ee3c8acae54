heddle_component(ir LINKS fmt::fmt)
