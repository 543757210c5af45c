using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Campaign;

internal static class LobbyCondenser
{
    /// <summary>Keeps the last word on each subject, and nothing of those that came and went unseen.</summary>
    public static IEnumerable<Notice> Condense(List<Notice> notices)
    {
        var stories = new Dictionary<object, (Notice Last, bool BeganUnseen)>();
        foreach (var notice in notices)
        {
            if (Classify(notice) is ({ } subject, var begins, _))
            {
                stories[subject] = (notice, stories.TryGetValue(subject, out var story) ? story.BeganUnseen : begins);
            }
        }
        foreach (var notice in notices)
        {
            var (subject, _, ends) = Classify(notice);
            var (last, beganUnseen) = subject is null ? (notice, false) : stories[subject];
            if (ReferenceEquals(notice, last) && !(beganUnseen && ends))
            {
                yield return notice is EntryChange change ? change with { IsNew = beganUnseen } : notice;
            }
        }
    }

    private static (object? Subject, bool Begins, bool Ends) Classify(Notice notice) => notice switch
    {
        EntryChange(var entry, var isNew) => (entry.Path, isNew, entry.Gone),
        Heard(Wire.Loot loot) => (new DropId(loot.Id), true, false),
        Heard(LootTaken taken) => (new DropId(taken.Id), false, true),
        Heard(Wire.Dialog dialog) => (new EncounterId(dialog.Id), true, false),
        Heard(EncounterEnded ended) => (new EncounterId(ended.Id), false, ended.Battle == 0),
        Heard { Message: Wire.Encounter or Wire.Terms or Wire.Lobby } heard => (heard.Message.GetType(), false, false),
        IdentityChange => (typeof(IdentityChange), false, false),
        _ => (null, false, false),
    };
}
