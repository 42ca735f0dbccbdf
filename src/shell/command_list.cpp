#include "shell/command_list.hpp"

#include <span>

namespace moeconf::shell {

void CommandList::separate(Token::Kind separator) {
  switch (separator) {
    case Token::Kind::Pipe:
      break;
    case Token::Kind::And:
      // What `a && b` sets is certain for the rest of that chain, and no further.
      continueChain();
      break;
    case Token::Kind::Or:
      endChain();
      continueChain();
      break;
    case Token::Kind::Background:
      sendListToBackground();
      endList();
      break;
    case Token::Kind::EndOfCase:
      endList();
      branches_.enterNextArm();
      break;
    case Token::Kind::OpenBracket:
      endList();
      openSubshell();
      break;
    case Token::Kind::CloseBracket:
      endList();
      closeSubshell();
      break;
    default:
      endList();
      break;
  }
}

void CommandList::sendListToBackground() {
  for (ShellCommand& command : std::span(commands_).subspan(listStart_)) {
    command.background = true;
  }
}

void CommandList::continueChain() {
  if (!inChain_) {
    branches_.enter();
    inChain_ = true;
  }
}

void CommandList::endChain() {
  if (inChain_) {
    branches_.leave();
    inChain_ = false;
  }
}

void CommandList::endList() {
  endChain();
  listStart_ = commands_.size();
}

void CommandList::openSubshell() {
  branches_.enter();
  subshellStarts_.push_back(commands_.size());
}

void CommandList::closeSubshell() {
  // A `case` pattern closes a bracket that was never opened.
  if (subshellStarts_.empty()) {
    return;
  }

  branches_.leave();
  listStart_ = subshellStarts_.back();
  subshellStarts_.pop_back();
}

}  // namespace moeconf::shell
