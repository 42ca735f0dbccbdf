#pragma once

#include "rules/layouts.hpp"

namespace moeconf {

/// A number of parts of the attention, which tp must split evenly.
struct HeadCount {
  Int count = 0;
  /// In the plural, for a message.
  std::string_view name;
};

/// The first of the model's kinds of head that tp does not split evenly.
std::optional<HeadCount> unevenHeads(const ModelShape& shape, Int tp);
/// Whether there is none.
bool suitsHeads(const ModelShape& shape, Int tp);
/// Whether the ranks that hold routed experts each get the same number of them.
bool splitsExpertsEvenly(const ModelShape& shape, const Tuning& tuning, Int moeEp);

/// Tells whether a layout whose degrees fill its instance is sound for a role. Sound is stricter
/// than the rules are: it leaves out unusual layouts that only some releases take.
class LayoutJudge {
 public:
  /// `current` is the role's own layout.
  LayoutJudge(const Deployment& deployment, const Role& role, const InstanceLayout& current)
      : deployment_(deployment),
        runtime_(deployment.runtime()),
        shape_(deployment.model.shape),
        role_(role),
        current_(current) {}

  /// It does not read dp, tp, cp or sp.
  bool expertsAreSound(const InstanceLayout& layout) const;
  bool attentionIsSound(const InstanceLayout& layout) const;

 private:
  bool tpIsSound(const InstanceLayout& layout) const;
  bool cpIsSound(const InstanceLayout& layout) const;
  bool spIsSound(const InstanceLayout& layout) const;
  bool moeEpIsSound(const InstanceLayout& layout) const;
  bool moeTpIsSound(const InstanceLayout& layout) const;
  bool suitsKimi(const InstanceLayout& layout) const;
  bool suitsOutputTp(const InstanceLayout& layout) const;
  bool suitsOtherRole(const InstanceLayout& layout) const;

  const Deployment& deployment_;
  const RuntimeTraits& runtime_;
  const std::optional<ModelShape>& shape_;
  const Role& role_;
  InstanceLayout current_;
};

}  // namespace moeconf
