namespace BattleSync.Sample.Engine
{
    /// <summary>Stands in for the engine's agent: a man or a horse.</summary>
    internal sealed class Agent
    {
        public const string Horse = "horse", Footman = "footman", Archer = "archer", Knight = "knight", Hero = "hero";

        public string Troop { get; set; }

        public uint CampaignId { get; set; }

        public Side Team { get; set; }

        public Point3 Position { get; set; }

        public Point3 Facing { get; set; } = new Point3(0, 1, 0);

        public int Health { get; set; } = 100;

        public Agent Mount { get; set; }

        public byte[] Looks { get; set; }

        /// <summary>The index of what it plays, and how far that has run.</summary>
        public int Animation { get; set; }

        public float Progress { get; set; }

        public bool HasAi { get; set; }

        public float RecoveringS { get; set; }

        public bool IsHorse => Troop == Horse;
    }
}
