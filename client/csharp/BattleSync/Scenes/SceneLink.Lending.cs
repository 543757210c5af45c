using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// Agents that another than their party's owner simulates, and calls for reserves.
internal sealed partial class SceneLink
{
    /// <summary>Those that can be answered, by their serials.</summary>
    private readonly Dictionary<uint, Proposed> proposals = [];

    public bool IsOpen(Proposed proposal) => !HasEnded && ReferenceEquals(proposals.Find(proposal.Serial), proposal);

    public void Answer(Proposed proposal, bool accept)
    {
        if (IsOpen(proposal))
        {
            proposals.Remove(proposal.Serial);
            Tell(new Consent { Serial = proposal.Serial, Accept = accept });
        }
    }

    /// <summary>A call comes again after a break, and so does the wave that answers it.</summary>
    public bool MayAnswer(Muster call) => Parties.Find(call.Party)?.Owner == Self && !unanswered.Values.Any(wave => wave.Message.Muster == call.Serial);

    private void OnMuster(Muster call)
    {
        Notices.Waiting.RemoveAll(notice => notice is Heard(Muster earlier) && earlier.Party == call.Party);
        if (MayAnswer(call))
        {
            Notices.Push(new Heard(call));
        }
    }

    /// <summary>One that the game has not seen yet just vanishes when it ends, which bounds them by the players.</summary>
    private void OnProposed(Proposed proposal)
    {
        proposals.Remove(proposal.Serial);
        Notices.Waiting.RemoveAll(notice => notice is Heard(Proposed earlier) && earlier.Serial == proposal.Serial);
        if (!proposal.Ended && proposals.Count < Limits.MaxFoci)
        {
            Notices.Push(new Heard(proposals[proposal.Serial] = proposal));
        }
    }

    private void VoidProposals() => proposals.Values.ToList().ForEach(proposal => OnProposed(proposal with { Ended = true }));

    private void OnLent(Lent lent)
    {
        foreach (var agent in lent.Agents.Select(Announced).OfType<MirrorAgent>())
        {
            ChangeLoan(agent, lent.Loan);
        }
    }

    /// <summary>Lets a spell go on if the agent stays this client's.</summary>
    private void ChangeLoan(MirrorAgent agent, Loan loan)
    {
        bool isNews = agent.Loan != (loan.Keeper, loan.Serial);
        agent.Loan = (loan.Keeper, loan.Serial);
        if (isNews && agent.Mover is { } mover)
        {
            mover.Tenure = HolderOf(agent).Tenure;
        }
        SettleOwner(agent);
    }

    /// <summary>Returns who is to simulate an agent, and a number that differs once another has.</summary>
    private (uint Owner, uint Tenure) HolderOf(MirrorAgent agent) =>
        agent.Loan.Keeper != 0 ? agent.Loan : Parties.Find(agent.Party) is { } party ? (party.Owner, party.Tenure) : default;
}
