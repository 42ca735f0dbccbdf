#include "site/unread_parts.hpp"

#include "site/site_limits.hpp"

namespace moeconf {

void UnreadParts::add(std::string label, const Origin& origin) {
  if (holds(labels_, label)) {
    return;
  }
  if (labels_.size() == kMaxUnreadNames) {
    hasMore_ = true;
    return;
  }

  if (labels_.empty()) {
    firstOrigin_ = origin;
  }
  labels_.push_back(std::move(label));
}

void UnreadParts::addRivalAddress(std::string addressLabel, std::string label,
                                  const Origin& origin) {
  if (!rivalAddress_) {
    rivalAddress_ = RivalAddress{std::move(addressLabel), {}, origin};
  }

  Strings& labels = rivalAddress_->labels;
  if (labels.size() < kMaxUnreadNames && !holds(labels, label)) {
    labels.push_back(std::move(label));
  }
}

void UnreadParts::report(Findings& findings) const {
  if (rivalAddress_) {
    findings
        .add("unread-column", {rivalAddress_->origin},
             formatted("the hosts' addresses come from {}, and not from {}",
                       rivalAddress_->addressLabel, listed(rivalAddress_->labels)))
        .help(
            "give the name address to the one at which the hosts serve, "
            "and the name mgmt_ip or bmc_ip to the other")
        .warningIf(true);
  }

  if (!labels_.empty()) {
    findings
        .add("unread-column", {firstOrigin_},
             formatted("not read: {}{}", join(labels_, ", "), hasMore_ ? ", and more" : ""))
        .help(
            "if one matters, write it as a key of a host, such as address, nic or role, with a "
            "value for that key");
  }
}

}  // namespace moeconf
