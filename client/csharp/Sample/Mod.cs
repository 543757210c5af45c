using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using BattleSync.Sample.Engine;

namespace BattleSync.Sample
{
    /// <summary>The campaign side of a mod, for the host and for the friend. What follows an await of the client's runs on the game's thread.</summary>
    internal sealed class Mod : IDisposable
    {
        private const int LordsNumber = 7, BattleSize = 90;

        private readonly string name, savePath;
        private readonly BattleSyncClient client;
        private readonly List<MapParty> map = new List<MapParty>();
        private readonly List<KeyValuePair<Func<bool>, TaskCompletionSource<bool>>> waits = new List<KeyValuePair<Func<bool>, TaskCompletionSource<bool>>>();
        private Campaign campaign;
        private float lordsX = 20;

        public Mod(string name, string folder)
        {
            this.name = name;
            savePath = Path.Combine(folder, name + ".sav");
            string identityPath = Path.Combine(folder, name + ".identity");
            client = new BattleSyncClient(new ClientOptions
            {
                Name = name,
                Lobby = "calradia",
                Identity = PlayerIdentity.Load(identityPath),
                GameVersion = "v1.3.15",
                Modules = { new GameModule("Native", "v1.3.15"), new GameModule("SampleCoop", "v1.0.0") },
            });
            client.IdentityChanged += identity => identity.Save(identityPath);
            client.ResultArrived += missed => Apply(missed.Result); // of a battle that ended while this game was not running
            client.Disconnected += cause => waits.ToList().ForEach(wait => wait.Value.TrySetException(cause));
            campaign = File.Exists(savePath) ? Campaign.Load(savePath) : null;
        }

        public Mission Mission { get; private set; }

        /// <summary>Is set once this game hosts. Friends need its JoinString.</summary>
        public LocalServer Server { get; private set; }

        /// <summary>Begins a campaign, sends it to a friend, and meets a lord.</summary>
        public async Task HostAsync(LocalServerOptions options)
        {
            campaign = Campaign.Begin();
            campaign.Save(savePath);
            Server = await client.HostAsync(options);
            await client.SubscribeAsync("lobby/players");
            await Until(() => client.GetEntries("lobby/players").Count == 2);
            ClientId friend = (await client.GetPlayersAsync()).First(player => player.Id != client.Id).Id;
            await client.SendFile(savePath, new[] { friend }).Completion;
            await Until(() => lordsX <= 0);

            int players = 1;
            client.EncounterChanged += encounter => players = encounter.Players.Count;
            await client.OpenEncounterAsync("Sargot", new[] { new LordsArmy(Campaign.Lord, campaign.TroopsOf(Campaign.Lord)) }, battleSize: BattleSize);
            await Until(() => players == 2);
            Seat seat = await client.StartBattleAsync();
            Task fought = FightAsync(seat);
            await Until(() => seat.Stage.Phase == Phase.Fighting || fought.IsCompleted);
            await ShareAsync(seat, friend);
            await fought;
        }

        /// <summary>Fetches the host's campaign and joins its battle or, after a crash, goes back to that.</summary>
        public async Task JoinAsync(string joinString)
        {
            FileOffer save = null;
            client.FileOffered += offer => save = offer;
            await client.ConnectAsync(joinString);
            if (client.UnfinishedBattle is BattleId unfinished)
            {
                Say("is back, and rejoins the battle");
                await FightAsync(await client.RejoinAsync(unfinished));
                return;
            }
            await Until(() => save != null);
            await save.Accept(savePath).Completion;
            campaign = Campaign.Load(savePath);
            Say($"has {save.Sender}'s campaign: {campaign}");
            await Until(() => map.Any(party => party.Number == LordsNumber));
            Say("sees the lord on the map");

            await client.SubscribeAsync("lobby/encounters");
            await Until(() => client.GetEntries("lobby/encounters").Count > 0);
            await FightAsync(await client.JoinEncounterAsync(new[] { Campaign.Lord }, Side.Attackers));
        }

        /// <summary>Is the game's application tick.</summary>
        public void OnFrame(float elapsedS)
        {
            client.Poll();
            if (name == Campaign.Host)
            {
                lordsX = Math.Max(lordsX - 5 * elapsedS, 0);
                client.PublishMap(new[] { new MapParty(LordsNumber, new Point3(lordsX, 0, 0)) });
            }
            client.SampleMap(map);
            Mission?.OnMissionTick(elapsedS);
            foreach (var wait in waits.FindAll(waiting => waiting.Key()))
            {
                waits.Remove(wait);
                wait.Value.TrySetResult(true);
            }
        }

        /// <summary>Waits for the goodbye, since the process is about to exit.</summary>
        public void Dispose() => client.CloseAsync().Wait();

        private async Task FightAsync(Seat seat)
        {
            seat.TroopUnspawned += troop => Say(troop.Message);
            seat.Ended += ending =>
            {
                Mission = null;
                if (ending.Result != null)
                {
                    Apply(ending.Result); // the server keeps it until this handler has returned
                }
            };
            if (!seat.IsOver)
            {
                Mission = new Mission(seat, campaign.TroopsOf(name), Say); // a real mod loads seat.Scene first
            }
            await Until(() => seat.Ending != null);
            if (seat.Ending.Result == null)
            {
                throw seat.Ending.Error;
            }
        }

        /// <summary>Has both games run the lord's men, and gives the friend this player's archers.</summary>
        private async Task ShareAsync(Seat seat, ClientId friend)
        {
            Battle<Agent> battle = Mission.Battle;
            Party own = seat.GetParties().First(party => party.Player == client.Id), lords = seat.GetParties().First(party => party.Name == Campaign.Lord);
            Task spread = battle.SpreadAsync(lords.Id);
            await battle.LendAsync(friend, battle.GetAgents().Where(agent => agent.Troop == Agent.Archer && battle.GetInfo(agent)?.Party == own.Id));
            await spread;
            Say($"simulates {battle.GetAgents().Count(battle.IsOwn)} of {battle.GetAgents().Count} agents");
        }

        private void Apply(BattleResult result)
        {
            campaign.Apply(result);
            campaign.Save(savePath);
            Say($"applies the result, in which the {result.Winner} win by {result.Reason}: {campaign}");
        }

        /// <summary>Stands for a mod's checks on each frame.</summary>
        private Task<bool> Until(Func<bool> holds)
        {
            var done = new TaskCompletionSource<bool>();
            waits.Add(new KeyValuePair<Func<bool>, TaskCompletionSource<bool>>(holds, done));
            return done.Task;
        }

        private void Say(string news) => Console.WriteLine(name + " " + news);
    }
}
