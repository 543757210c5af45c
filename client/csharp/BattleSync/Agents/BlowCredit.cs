using BattleSync.Scenes;

namespace BattleSync;

/// <summary>Who struck a blow, even if he has left the battle since, as an archer may have.</summary>
/// <param name="Party">His party. It is the default if this client never knew him.</param>
/// <param name="Side">His side.</param>
/// <param name="Troop">His troop ID.</param>
/// <param name="Tag">His tag.</param>
public readonly record struct BlowCredit(PartyId Party, Side Side, string Troop, uint Tag)
{
    internal static readonly BlowCredit Unknown = new(default, default, "", 0);

    internal static BlowCredit Of(MirrorAgent agent) => new(new PartyId(agent.Party), (Side)agent.Side, agent.Description.Troop, agent.Description.Tag);
}

/// <summary>Remembers the agents that have left lately.</summary>
internal sealed class Fallen
{
    /// <summary>More than leave a battle while a missile flies.</summary>
    private const int Kept = 4096;

    private Dictionary<uint, BlowCredit> present = [], previous = [];

    public void Add(MirrorAgent agent)
    {
        if (present.Count == Kept)
        {
            (previous, present) = (present, []);
        }
        present[agent.Index] = BlowCredit.Of(agent);
    }

    public BlowCredit CreditOf(uint index) => present.TryGetValue(index, out var credit) || previous.TryGetValue(index, out credit) ? credit : BlowCredit.Unknown;
}
