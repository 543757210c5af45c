using BattleSync.Links;

namespace BattleSync;

// Bringing the men that the server calls for.
public sealed partial class Battle<TAgent>
{
    /// <summary>Answers even if the game fails, since a side with men to come is never beaten.</summary>
    private void OnMuster(Wire.Muster call)
    {
        var party = link.Locked(() => link.MayAnswer(call) ? link.Parties.Find(call.Party) : null);
        if (party is null || over is not null)
        {
            return;
        }
        var (army, recruits) = (new List<TAgent>(), new List<Recruit<TAgent>>());
        foreach (var entry in call.Troops)
        {
            for (uint i = 0; i < entry.Count; i++)
            {
                Tell(() => Enlist(new MusteredMan(new Party(party), entry.Troop, entry.FirstTag + i), army, recruits));
            }
        }
        bool isSent = false;
        Tell(() => isSent = Answer(call, [.. army], [.. recruits]));
        if (!isSent)
        {
            army.ForEach(agent => Tell(() => handler.OnNotFielded(agent, new Refusal(Subject.Roster, Reasons.BadAgent))));
            Answer(call, [], []);
        }
    }

    private void Enlist(MusteredMan called, List<TAgent> army, List<Recruit<TAgent>> recruits)
    {
        if (handler.Muster(called) is not { } man)
        {
            return;
        }
        var recruit = handler.Describe(man);
        (recruit.Troop, recruit.Tag) = (called.Troop, called.Tag);
        if (recruit.Mount is { } horse)
        {
            recruits.Add(handler.Describe(horse));
            army.Add(horse);
        }
        recruits.Add(recruit);
        army.Add(man);
    }

    private bool Answer(Wire.Muster call, TAgent[] army, Recruit<TAgent>[] recruits)
    {
        var (wave, listings) = MakeWave(army, recruits, reserves: 0, new Wire.Field { Party = call.Party, Muster = call.Serial });
        link.Locked(() => link.Reinforce(wave));
        Await(wave, listings).Task.ContinueWith(static refused => refused.Exception, System.Threading.Tasks.TaskScheduler.Default); // OnNotFielded tells the game
        return true;
    }
}
