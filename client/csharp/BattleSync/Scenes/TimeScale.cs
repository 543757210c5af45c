namespace BattleSync;

/// <summary>How fast a scene's time runs.</summary>
public sealed class TimeScale
{
    internal const int NormalPercent = 100;

    internal TimeScale(Wire.TimeScale wire, TimeSpan? pauseLeft)
    {
        var wishes = new Dictionary<ClientId, float>();
        Array.ForEach(wire.Wishes, wish => wishes[new ClientId(wish.Player)] = (float)wish.Percent / NormalPercent);
        (Scale, PauseLeft, Wishes) = ((float)wire.Percent / NormalPercent, pauseLeft, wishes);
    }

    /// <summary>Is 1 at normal speed, and 0 in a pause.</summary>
    public float Scale { get; }

    /// <summary>How long the server will let a pause go on, or null if it sets no limit.</summary>
    public TimeSpan? PauseLeft { get; }

    /// <summary>What each player asks for who does not ask for 1.</summary>
    public IReadOnlyDictionary<ClientId, float> Wishes { get; }
}
