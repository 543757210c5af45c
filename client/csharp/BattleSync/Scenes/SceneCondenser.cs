using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Scenes;

/// <summary>
/// Keeps only what changes the game's picture of a scene. What remains is bounded by the
/// agents that the game knows, those now alive, and its own requests.
/// </summary>
internal sealed class SceneCondenser
{
    private readonly HashSet<uint> appeared = [], gone = [], dropped = [], takenByOthers = [];
    private readonly Dictionary<object, Notice> lastWords = [];
    private readonly SortedSet<uint> changed = [];
    private readonly List<DataChange> dataChanges = [];
    private readonly CaughtUp summary = new();
    private readonly uint self;

    private SceneCondenser(uint self) => this.self = self;

    public static List<Notice> Condense(List<Notice> notices, uint self, Func<uint, AgentInfo?> describe)
    {
        var condenser = new SceneCondenser(self);
        notices.ForEach(condenser.Survey);
        var kept = notices.Where(condenser.Keep).ToList();
        kept.AddRange(BattleData.Merge(condenser.dataChanges).Select(change => new DataNews(change)));
        foreach (uint index in condenser.changed)
        {
            if (describe(index) is { } info)
            {
                kept.Add(new Described(index, info));
            }
        }
        kept.Add(new Heard(condenser.summary));
        return kept;
    }

    /// <summary>Says what a notice is about, if only the last about that matters.</summary>
    private static object? SubjectOf(Notice notice) => notice switch
    {
        Heard(Wire.Member member) => new ClientId(member.Id),
        Heard(Wire.Party party) => new PartyId(party.Id),
        Heard(Damage { Object: not 0, Claim: 0 } damage) => (typeof(Damage), damage.Object),
        Heard(Wire.Stage) => typeof(Wire.Stage),
        Heard(Wire.TimeScale) => typeof(Wire.TimeScale),
        ObjectChange change => change.Object.Id,
        OwnerChange change => (typeof(OwnerChange), change.Index),
        Interruption => typeof(Interruption),
        _ => null,
    };

    private void Survey(Notice notice)
    {
        _ = notice switch
        {
            Appeared agent => appeared.Add(agent.Index),
            Gone agent => gone.Add(agent.Index),
            Heard(Wire.Drop drop) => dropped.Add(drop.Id),
            DropTaken taken when taken.By.By != self => takenByOthers.Add(taken.Drop.Id),
            _ => false,
        };
        if (SubjectOf(notice) is { } subject)
        {
            lastWords[subject] = notice;
        }
    }

    private bool Keep(Notice notice)
    {
        bool isLastWord = SubjectOf(notice) is not { } subject || ReferenceEquals(lastWords[subject], notice);
        switch (notice)
        {
            case Heard(Wire.Action):
                summary.ActionsShed++;
                return false;
            case Heard(Damage damage):
                if (damage.Object == 0)
                {
                    changed.Add(damage.Victim);
                }
                bool keep = damage.Claim != 0 || damage.Object != 0 && isLastWord;
                summary.HitsMerged += keep ? 0u : 1;
                return keep;
            case Heard(CaughtUp earlier):
                summary.ActionsShed += earlier.ActionsShed;
                summary.HitsMerged += earlier.HitsMerged;
                return false;
            case DataNews news:
                dataChanges.Add(news.Change);
                return false;
            case Heard(Wire.Drop drop) when takenByOthers.Contains(drop.Id):
                return DescribeInstead(drop.Agent);
            case DropTaken taken when takenByOthers.Contains(taken.Drop.Id) && dropped.Contains(taken.Drop.Id):
                return DescribeInstead(taken.By.Agent);
            case Heard(Mount mount):
                return DescribeInstead(mount.Rider);
            case Described or Rearmed:
                return DescribeInstead(((AgentNotice)notice).Index);
            case AgentNotice about:
                return isLastWord && !gone.Contains(about.Index);
            case Gone agent:
                return !appeared.Contains(agent.Index);
            default:
                return isLastWord;
        }
    }

    private bool DescribeInstead(uint index)
    {
        changed.Add(index);
        return false;
    }
}
