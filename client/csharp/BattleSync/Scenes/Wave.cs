using BattleSync.Motion;

namespace BattleSync.Scenes;

/// <summary>A roster or a wave, from when the game fields it until the game has had the answer.</summary>
internal sealed class Wave(Wire.Field message, Pose[] poses, byte[][] visuals)
{
    public Wire.Field Message { get; } = message;

    public Pose[] Poses { get; } = poses;

    public byte[][] Visuals { get; } = visuals;

    public Moment At { get; set; }

    /// <summary>Has one for each agent, once they have indices.</summary>
    public Mover[] Movers { get; set; } = [];
}
