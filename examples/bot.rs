//! A shepherd for a running `flockd serve meadow`: it watches the stream, and moves any food that a predator nears.
//!
//! ```sh
//! cargo run --example bot -- http://127.0.0.1:8080/ [FRAMES]
//! ```

use flockd_client::{Command, Error, Room};

/// A food with a predator this near is moved across the world.
const DANGER: f32 = 200.0;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let address = arguments.next().unwrap_or("http://127.0.0.1:8080/".into());
    let frames: u64 = arguments.next().map_or(Ok(u64::MAX), |count| count.parse())?;

    let (room, me) = Room::at(&address).await?.join().await?;
    let scenario = room.scenario().await?;
    let is_predator = |species: &str| scenario.species.get(species).is_some_and(|it| it.predator);
    let mut stream = room.stream().await?;
    println!("Joined as {}.", me.name);

    for _ in 0..frames {
        let world = stream.frame().await?;
        for food in &world.food {
            if !world
                .boids
                .iter()
                .any(|boid| is_predator(&boid.species) && (boid.x - food.x).hypot(boid.y - food.y) < DANGER)
            {
                continue;
            }
            let (x, y) = ((f64::from(food.x) + scenario.world.width / 2.0) % scenario.world.width, food.y.into());
            match stream.command(Command::MoveFood { id: food.id, x, y }).await {
                Ok(applied) => println!("Tick {}: moved food {} to safety.", applied.tick, food.id),
                // Someone else is holding it, or the host has said no. The next frame is another chance.
                Err(Error::Refused(why)) => println!("{why}"),
                Err(error) => return Err(error.into()),
            }
        }
    }
    Ok(())
}
