namespace BattleSync.Transport;

/// <summary>Whether a connection sends a file, and so how it looks for its path's rate.</summary>
/// <param name="CeilingKbps">The most that it asks of a path.</param>
/// <param name="StartGrowth">What a round adds until the path has first been overfull, as a share of the rate.</param>
/// <param name="GrowthAfterCut">What the first round after a cut adds.</param>
/// <param name="MostGrowth">What that rises to.</param>
/// <param name="ToleratedDelayMs">When every packet of a round has waited so long beyond its jitter, the rate is cut.</param>
/// <param name="CutTo">The share of what was carried that a cut leaves.</param>
internal sealed record Transfer(int CeilingKbps, double StartGrowth, double GrowthAfterCut, double MostGrowth, int ToleratedDelayMs, double CutTo)
{
    /// <summary>A battle wants its rate back soon after a cut.</summary>
    public static readonly Transfer None = new(10_000, 0.5, 0.08, 0.08, 40, 0.85);

    /// <summary>A file always wants more, so it stays close to the path's rate.</summary>
    public static readonly Transfer Free = new(100_000, 0.5, 0.01, 0.08, 40, 0.92);

    /// <summary>It cuts at a delay which a battle on the same line does not yet notice, and grows so slowly that its cut comes in time.</summary>
    public static readonly Transfer Yielding = new(100_000, 0.04, 0.005, 0.025, 8, 0.8);
}
