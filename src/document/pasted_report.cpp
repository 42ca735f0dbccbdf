// Reports and repairs what a `PasteFinder` has found.
#include "document/embedded_text.hpp"
#include "document/pasted_finder.hpp"

namespace moeconf {
namespace {

/// The places of one character in a text. A page that was pasted has many, and they are one
/// mistake.
struct PasteGroup {
  const Paste* first = nullptr;
  std::vector<std::size_t> laterOffsets;
};

bool isInDoubt(const Paste& paste) {
  return paste.harm == Paste::Harm::Possible;
}

bool breaksSyntax(const Paste& paste) {
  return paste.harm == Paste::Harm::BreaksSyntax;
}

std::vector<PasteGroup> groupsOf(const Pastes& pastes) {
  std::vector<PasteGroup> groups;
  for (const Paste& paste : pastes) {
    const auto group = std::ranges::find_if(groups, [&](const PasteGroup& each) {
      return each.first->character.name == paste.character.name &&
             isInDoubt(*each.first) == isInDoubt(paste) &&
             breaksSyntax(*each.first) == breaksSyntax(paste);
    });
    if (group == groups.end()) {
      groups.push_back({.first = &paste});
    } else {
      group->laterOffsets.push_back(paste.offset);
    }
  }
  return groups;
}

/// A flag's value has no lines, so all of it is one place.
Origin placeAfter(const Origin& start, std::size_t offset) {
  if (!start.source || !start.source->isFile()) {
    return start;
  }
  return Origin::in(start.source, start.offset + offset, start.standing);
}

std::string noteOnOtherLines(const PasteGroup& group, const Origin& start) {
  if (!start.source || !start.source->isFile()) {
    return {};
  }

  const std::string_view text = std::string_view(start.source->text()).substr(start.offset);
  std::size_t lineEnd = text.find('\n', group.first->offset);
  Strings lines;
  for (const std::size_t offset : group.laterOffsets) {
    if (offset > lineEnd) {
      lines.push_back(std::to_string(start.source->position(start.offset + offset).line));
      lineEnd = text.find('\n', offset);
    }
  }

  if (lines.empty()) {
    return {};
  }
  return formatted("it is also on {} {}", lines.size() == 1 ? "line" : "lines",
                   listed(lines, "and"));
}

std::string asciiName(std::string_view meant) {
  if (trim(meant).empty()) {
    return "an ASCII space";
  }
  return formatted("the ASCII {}", trim(meant));
}

RuleId ruleOf(const Paste& paste) {
  switch (paste.harm) {
    case Paste::Harm::BreaksSyntax:
      return "syntax";
    case Paste::Harm::SplitsJson:
      return "flag-value";
    default:
      return "pasted-character";
  }
}

std::string pasteMessage(const Paste& paste) {
  const PastedCharacter& character = paste.character;
  if (paste.harm == Paste::Harm::SplitsJson) {
    return described(character) + " quotes nothing, so the shell takes this JSON apart";
  }
  if (character.isQuote() && !breaksSyntax(paste)) {
    return described(character) + " quotes nothing, and is read as a part of the text";
  }
  if (character.meant.empty()) {
    return described(character) + " is hidden here, and is read as a part of the text";
  }
  return formatted("{} stands here in place of {}", described(character),
                   asciiName(character.meant));
}

std::string groupHelp(const PasteGroup& group) {
  const bool isPair = group.first->character.isQuote();
  if (group.laterOffsets.empty() || isPair) {
    return pasteHelp(*group.first);
  }
  return formatted("{}, and mend its {} too", pasteHelp(*group.first),
                   counted(std::ssize(group.laterOffsets), "other place"));
}

}  // namespace

std::string pasteHelp(const Paste& paste) {
  const PastedCharacter& character = paste.character;
  if (character.meant.empty()) {
    return "delete it";
  }
  if (character.isQuote()) {
    return formatted("type the ASCII {} in place of each", character.meant);
  }
  return formatted("type {} in its place", asciiName(character.meant));
}

std::string repaired(std::string_view text, const Pastes& pastes) {
  std::string result;
  std::size_t copied = 0;
  for (const Paste& paste : pastes) {
    if (!isInDoubt(paste)) {
      result.append(text.substr(copied, paste.offset - copied)).append(paste.character.meant);
      copied = paste.offset + paste.character.size;
    }
  }
  return result.append(text.substr(copied));
}

void reportPastes(const Pastes& pastes, const Origin& start, Findings& findings) {
  for (const PasteGroup& group : groupsOf(pastes)) {
    const Paste& paste = *group.first;
    Suspects places{placeAfter(start, paste.offset)};
    if (isInDoubt(paste)) {
      places.emplace_back(placeAfter(start, paste.valueOffset));
    }
    findings.add(ruleOf(paste), std::move(places), pasteMessage(paste))
        .warningIf(isInDoubt(paste))
        .note(noteOnOtherLines(group, start))
        .help(groupHelp(group));
  }
}

SourcePtr asMeant(const SourcePtr& source, const Pastes& pastes, Findings& findings) {
  reportPastes(pastes, Origin::in(source, 0), findings);
  if (std::ranges::all_of(pastes, isInDoubt)) {
    return source;
  }

  // The lines keep their numbers, so later findings still have their places.
  std::string text = repaired(source->text(), pastes);
  if (source->isEmbedded()) {
    return sourceWithSameLines(std::move(text), source);
  }

  auto meant = std::make_shared<Source>(source->name(), std::move(text), source->storage());
  if (source->mayHoldPasswords()) {
    meant->markAsHoldingPasswords();
  }
  return meant;
}

}  // namespace moeconf
