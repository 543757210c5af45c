using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using BattleSync.Sample.Engine;

namespace BattleSync.Sample
{
    /// <summary>A small campaign and its save file: three parties, and the results that have been applied to them.</summary>
    internal sealed class Campaign
    {
        public const string Host = "Ira", Friend = "Bo", Lord = "derthert", Prisoners = "prisoners";

        private readonly SortedDictionary<uint, Man> men = new SortedDictionary<uint, Man>();
        private readonly List<string> appliedResults = new List<string>();

        public static Campaign Begin()
        {
            var campaign = new Campaign();
            string[] troops = { Agent.Footman, Agent.Archer, Agent.Footman, Agent.Knight };
            foreach (string party in new[] { Host, Friend, Lord })
            {
                for (int i = 0; i < (party == Lord ? 100 : 45); i++)
                {
                    campaign.men.Add((uint)campaign.men.Count + 1, new Man { Party = party, Troop = i == 0 ? Agent.Hero : troops[i % troops.Length] });
                }
            }
            return campaign;
        }

        public static Campaign Load(string path)
        {
            var campaign = new Campaign();
            foreach (string[] words in File.ReadAllLines(path).Select(line => line.Split(' ')))
            {
                if (words.Length == 1)
                {
                    campaign.appliedResults.Add(words[0]);
                }
                else
                {
                    var man = new Man { Party = words[1], Troop = words[2], Experience = long.Parse(words[3], CultureInfo.InvariantCulture) };
                    campaign.men.Add(uint.Parse(words[0], CultureInfo.InvariantCulture), man);
                }
            }
            return campaign;
        }

        public void Save(string path) =>
            File.WriteAllLines(path, appliedResults.Concat(men.Select(man => $"{man.Key} {man.Value.Party} {man.Value.Troop} {man.Value.Experience}")));

        /// <summary>Gives each man an entry, with his ID as his tag, so that the result names him.</summary>
        public List<ReserveTroop> TroopsOf(string party) =>
            men.Where(man => man.Value.Party == party).Select(man => new ReserveTroop(man.Value.Troop, 1, man.Key)).ToList();

        /// <summary>A result may come twice after a crash, so its key is saved with what it has changed.</summary>
        public void Apply(BattleResult result)
        {
            if (appliedResults.Contains(result.Key))
            {
                return;
            }
            appliedResults.Add(result.Key);
            foreach (AgentResult agent in result.Agents.Where(agent => !agent.IsMount))
            {
                Man man = men[agent.Tag];
                man.Experience += agent.Damage + 50 * agent.Kills;
                bool hasLost = result.Parties.First(party => party.Party == agent.Party).Side != result.Winner;
                if (agent.Fate == Fate.Killed)
                {
                    men.Remove(agent.Tag);
                }
                else if (agent.Fate == Fate.Wounded && hasLost)
                {
                    man.Party = Prisoners;
                }
            }
        }

        public override string ToString() =>
            string.Join("; ", men.Values.GroupBy(man => man.Party).Select(party => $"{party.Key}: {party.Count()} men, {party.Sum(man => man.Experience)} experience"));

        private sealed class Man
        {
            public string Party { get; set; }

            public string Troop { get; set; }

            public long Experience { get; set; }
        }
    }
}
