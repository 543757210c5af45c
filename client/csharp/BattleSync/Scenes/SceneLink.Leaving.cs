using BattleSync.Links;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// NPC parties stay when their player leaves, so the goodbye waits for the visuals that only this client has.
internal sealed partial class SceneLink
{
    private static readonly TimeSpan LongestFarewell = TimeSpan.FromSeconds(30);

    private TimeSpan leaveBy;

    /// <summary>Is set from the sending of some until the server has all of the bulk lane.</summary>
    private bool npcVisualsInFlight;

    public override void Close()
    {
        if (IsLive && !Stage.Alone)
        {
            leaveBy = Clock.Now + LongestFarewell;
        }
        base.Close();
    }

    protected override bool HoldsGoodbye(TimeSpan now) => now < leaveBy && (npcVisualsInFlight || unanswered.Values.Any(IsForNpcParty));

    /// <summary>A wave's visuals can go only once its agents have indices.</summary>
    protected override void OnLateMessage(Message message)
    {
        if (message is Fielded answer && leaveBy != default)
        {
            OnFielded(answer);
        }
    }

    private static bool IsForNpcParty(Wave wave) => wave.Message is { Lord.Length: > 0 } or { Party: not 0 };

    private bool IsNpc(MirrorAgent agent) => Parties.Find(agent.Party) is not { Player: not 0 };
}
