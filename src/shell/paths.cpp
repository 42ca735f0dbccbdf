#include "shell/paths.hpp"

namespace moeconf::shell {

void Paths::leaveFor(Waiting& place) {
  if (!isAlive) {
    return;
  }

  arriveFrom(place);
  place.variables_.emplace(variables_);
  place.status_ = status;
  isAlive = false;
}

void Paths::divide(Waiting& afterSuccess, Waiting& afterFailure) {
  if (status || !isAlive) {
    leaveFor(status == true ? afterSuccess : afterFailure);
    return;
  }

  Variables::Snapshot before(variables_);
  status = true;
  leaveFor(afterSuccess);

  variables_.restore(before);
  isAlive = true;
  status = false;
  leaveFor(afterFailure);
}

void Paths::arriveFrom(Waiting& place) {
  if (!place.variables_) {
    return;
  }

  if (isAlive) {
    variables_.merge(*place.variables_);
    status = status == place.status_ ? status : std::nullopt;
  } else {
    variables_.restore(*place.variables_);
    status = place.status_;
  }
  place.variables_.reset();
  isAlive = true;
}

}  // namespace moeconf::shell
