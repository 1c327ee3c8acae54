// The harness of verify, bench and tune. heddle joins this file and its headers into one.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "bench.h"
#include "tune.h"
#include "verify.h"

namespace heddle_trial {
namespace {

Request request_from(const std::vector<std::string>& command) {
  const Trial& trial = the_trial();
  std::vector<std::string> words(trial.options.begin(), trial.options.end());
  words.insert(words.end(), command.begin() + 1, command.end());
  Request request = read_request(words);
  if (request.command.empty()) request.command = for_shell(command);
  std::vector<Signature> functions;
  for (const Subject& subject : trial.subjects) {
    functions.push_back({subject.name, {}});
    for (const Parameter& it : subject.parameters) {
      Signature::Entry entry = {it.name, it.role, {}};
      for (const Field& field : it.fields) entry.scalars.push_back(field.scalar);
      functions.back().parameters.push_back(entry);
    }
  }
  check_request(request, functions, trial.task != Task::Verify);
  return request;
}

void require_device() {
  try {
    allocate(1);
  } catch (const DeviceError& error) {
    throw std::runtime_error(std::string("no GPU can be used here: ") + error.what());
  }
  if (std::strcmp(clock().arch(), the_trial().arch) == 0) return;
  std::fprintf(stderr,
               "heddle: warning: this card is %s, and the code was made for %s; see --arch\n",
               clock().arch(), the_trial().arch);
}

int run_task(const Problem& problem) {
  try {
    const Task task = the_trial().task;
    return task == Task::Verify  ? verify(problem)
           : task == Task::Bench ? bench(problem)
                                 : tune(problem);
  } catch (const DeviceError& error) {
    throw std::runtime_error(
        formatted("'%s' failed on the device: %s", problem.subject.name, error.what()));
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(
        formatted("the arrays of '%s' do not fit the host's memory", problem.subject.name));
  }
}

int run(const std::vector<std::string>& command) {
  const Request request = request_from(command);
  if (the_trial().task != Task::Verify) require_device();
  int status = 0;
  for (const Subject& subject : the_trial().subjects) {
    const std::string& chosen = request.only_case;
    if (!chosen.empty() && chosen.substr(0, chosen.find(':')) != subject.name) continue;
    status =
        std::max(status, run_task({subject, request, OriginalCall::find_homes(subject, request)}));
  }
  return status;
}

}  // namespace
}  // namespace heddle_trial

int main(int count, char** words) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int status = 1;
  try {
    status = heddle_trial::run({words, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heddle: error: %s\n", error.what());
    if (dynamic_cast<const heddle_trial::BadRequest*>(&error) != nullptr) status = 2;
  }
  // The user's globals hold made-up values by now, so their destructors must not run.
  _exit(status);
}
