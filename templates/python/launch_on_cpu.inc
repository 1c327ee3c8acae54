template <typename Launch>
const char* Region::launched(const Launch& launch) {
  const char* const faults[] = {nullptr, "!out of memory", "!one of the function's checks failed",
                                "!a loop would run on one thread"};
  return faults[launch()];
}

}  // namespace heddle_runtime

