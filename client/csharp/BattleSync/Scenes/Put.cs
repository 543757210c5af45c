namespace BattleSync.Scenes;

/// <summary>The game's latest word on one object.</summary>
internal sealed class Put(Wire.Object message)
{
    /// <summary>What a message counts as in the allowance, besides its state.</summary>
    public const int MessageBytes = 256;

    /// <summary>Has all but the pose.</summary>
    public Wire.Object Message { get; set; } = message;

    public ObjectPose Pose { get; set; }

    public TimeSpan PutAt { get; set; }

    public TimeSpan SentAt { get; set; }

    /// <summary>Is set until the server has announced the object.</summary>
    public bool Creates { get; set; }

    /// <summary>Is set while the next message must have the pose.</summary>
    public bool OwesPose { get; set; }

    /// <summary>Whether the last pose was left to the movement stream.</summary>
    public bool WasStreamed { get; set; }

    /// <summary>Whether it waits for a message.</summary>
    public bool IsQueued { get; set; }

    public int CostBytes => MessageBytes + Message.State.Length;

    /// <summary>Runs on every frame, so it does without LINQ, which allocates.</summary>
    public bool HasState(byte[]? state)
    {
        bool same = state?.Length == Message.State.Length;
        for (int i = 0; same && i < state!.Length; i++)
        {
            same = state[i] == Message.State[i];
        }
        return same;
    }
}
